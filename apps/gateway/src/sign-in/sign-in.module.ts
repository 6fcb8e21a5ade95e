import { Module } from '@nestjs/common';
import { AuthModule } from '../auth/auth.module';
import { SessionsModule } from '../sessions/sessions.module';
import { StorageModule } from '../storage/storage.module';
import { GithubSignInController } from './github-sign-in.controller';
import { GithubSignInService } from './github-sign-in.service';

@Module({
  imports: [AuthModule, SessionsModule, StorageModule],
  controllers: [GithubSignInController],
  providers: [GithubSignInService],
})
export class SignInModule {}
