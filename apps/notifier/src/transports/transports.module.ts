import { provideSettings } from '@crowsnest/platform';
import { Module } from '@nestjs/common';
import { MAIL_CONFIG } from './mail.config';
import { SenderService } from './sender.service';

@Module({
  providers: [provideSettings(MAIL_CONFIG, ({ mail }) => mail), SenderService],
  exports: [MAIL_CONFIG, SenderService],
})
export class TransportsModule {}
