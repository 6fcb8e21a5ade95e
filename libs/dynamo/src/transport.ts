/** One of the SDK's commands. Those of the document client hold a plain one, and take plain values. */
export interface SdkCommand {
  readonly input: object;
}

export type Transport = (command: SdkCommand) => Promise<object>;

function getClientCommand(command: SdkCommand): SdkCommand | undefined {
  return (command as { clientCommand?: SdkCommand }).clientCommand;
}

export function isDocumentCommand(command: SdkCommand): boolean {
  return getClientCommand(command) !== undefined;
}

/** DynamoDB's own name for it, such as `BatchGetItem`. */
export function operationOf(command: SdkCommand): string {
  return (getClientCommand(command) ?? command).constructor.name.replace(/Command$/, '');
}
