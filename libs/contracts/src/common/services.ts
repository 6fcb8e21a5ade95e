export const SERVICE_NAMES = ['gateway', 'ingest', 'tickets', 'content', 'momentum', 'notifier'] as const;
export type ServiceName = (typeof SERVICE_NAMES)[number];
