export { gatewayService } from './app.module';
export { DeletionService } from './accounts/account-deletion.service';
