import * as z from 'zod';
import { auditEntrySchema } from '../api/audit';
import { numberedEventSchema } from './cloud-event';

export const AUDIT_RECORDED = 'crowsnest.audit.recorded.v1';

/** The subject is the entry's id. */
export const auditEventSchema = numberedEventSchema.extend({ type: z.literal(AUDIT_RECORDED), data: auditEntrySchema });
export type AuditEvent = z.infer<typeof auditEventSchema>;
