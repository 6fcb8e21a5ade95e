export { ticketsService } from './app.module';
export { TimersJob } from './timers/timers.job';
