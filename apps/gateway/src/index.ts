export { gatewayService } from './app.module';
export { DeletionService } from './accounts/deletion.service';
