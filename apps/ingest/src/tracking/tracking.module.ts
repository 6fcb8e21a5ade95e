import { Module } from '@nestjs/common';
import { CommonModule } from '../common/common.module';
import { RunTracker } from './run-tracker';
import { TrackedWorkflowsStore } from './tracked-workflows.store';

@Module({
  imports: [CommonModule],
  providers: [RunTracker, TrackedWorkflowsStore],
  exports: [RunTracker],
})
export class TrackingModule {}
