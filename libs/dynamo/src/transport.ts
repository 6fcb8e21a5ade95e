/** A command of the AWS SDK. A document client's command takes plain values, and wraps a low-level command. */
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

/** Returns DynamoDB's name for the command's operation, such as `BatchGetItem`. The bundler may rename a class, as to `_QueryCommand2`. */
export function getOperation(command: SdkCommand): string {
  return (getClientCommand(command) ?? command).constructor.name.replace(/^_|Command\d*$/g, '');
}
