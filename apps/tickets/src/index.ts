export { ticketsService } from './app.module';
