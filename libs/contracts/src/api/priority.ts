import * as z from 'zod';

/** The most urgent comes first. */
export const PRIORITIES = ['critical', 'high', 'normal', 'low'] as const;
export const prioritySchema = z.enum(PRIORITIES);
export type Priority = z.infer<typeof prioritySchema>;

export const DEFAULT_PRIORITY: Priority = 'normal';
