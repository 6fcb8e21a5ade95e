import { Module } from '@nestjs/common';
import { ProxyModule } from '../proxy/proxy.module';
import { StorageModule } from '../storage/storage.module';
import { MirrorsController } from './mirrors.controller';
import { MirrorsService } from './mirrors.service';

@Module({ imports: [ProxyModule, StorageModule], controllers: [MirrorsController], providers: [MirrorsService] })
export class MirrorsModule {}
