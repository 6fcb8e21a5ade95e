export { notifierService } from './app.module';
// For tests that move the clock.
export { DispatchJob } from './dispatch/dispatch.job';
export { RemindersJob } from './reminders/reminders.job';
