import { Module } from '@nestjs/common';
import { DatabaseModule } from '../database/database.module';
import { UsersConsumer } from './users.consumer';
import { UsersService } from './users.service';

@Module({
  imports: [DatabaseModule],
  controllers: [UsersConsumer],
  providers: [UsersService],
})
export class UsersModule {}
