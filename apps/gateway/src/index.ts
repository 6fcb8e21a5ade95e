export { gatewayService } from './app.module';
export { AccountDeletionService } from './accounts/account-deletion.service';
