export { gatewayService } from './app.module';
