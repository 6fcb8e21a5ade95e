import { Module } from '@nestjs/common';
import { AuthModule } from '../auth/auth.module';
import { TicketStreamController } from './ticket-stream.controller';
import { TicketStreamService } from './ticket-stream.service';

@Module({
  imports: [AuthModule],
  controllers: [TicketStreamController],
  providers: [TicketStreamService],
})
export class TicketStreamModule {}
