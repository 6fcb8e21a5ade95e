import { Module } from '@nestjs/common';
import { ProxyModule } from '../proxy/proxy.module';
import { GateController } from './gate.controller';
import { GateService } from './gate.service';

@Module({
  imports: [ProxyModule],
  controllers: [GateController],
  providers: [GateService],
})
export class GateModule {}
