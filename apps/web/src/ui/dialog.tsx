import { X } from 'lucide-react';
import { Dialog as Radix } from 'radix-ui';
import { useState, type ReactElement, type ReactNode } from 'react';
import { Form } from './form';

interface ModalProps {
  readonly title: string;
  readonly description?: ReactNode;
  readonly children: ReactNode;
}

function Content({ title, description, children }: ModalProps): ReactNode {
  return (
    <Radix.Portal>
      <Radix.Overlay className="overlay">
        {/* A stray click must not lose what was typed. */}
        <Radix.Content
          className="dialog"
          onInteractOutside={(event) => event.preventDefault()}
          {...(!description && { 'aria-describedby': undefined })}
        >
          <Radix.Title>{title}</Radix.Title>
          {description && <Radix.Description className="muted">{description}</Radix.Description>}
          {children}
          <Radix.Close className="button small quiet close" aria-label="Close">
            <X />
          </Radix.Close>
        </Radix.Content>
      </Radix.Overlay>
    </Radix.Portal>
  );
}

/** Open for as long as it is rendered. */
export function Modal({ onClose, ...content }: ModalProps & { onClose: () => void }): ReactNode {
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Content {...content} />
    </Radix.Root>
  );
}

export function Dialog({
  trigger,
  children,
  ...content
}: Omit<ModalProps, 'children'> & { trigger: ReactElement; children: (close: () => void) => ReactNode }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <Radix.Root open={isOpen} onOpenChange={setOpen}>
      <Radix.Trigger asChild>{trigger}</Radix.Trigger>
      <Content {...content}>{children(() => setOpen(false))}</Content>
    </Radix.Root>
  );
}

interface ConfirmProps {
  readonly verb: string;
  readonly what: string;
  /** The button's text, if the verb alone would be unclear. */
  readonly label?: string;
  readonly consequence: string;
  readonly act: () => Promise<unknown>;
  readonly isLarge?: boolean;
}

/** A button that asks for confirmation, for actions that cannot be undone. */
export function Confirm({ verb, what, label, consequence, act, isLarge }: ConfirmProps): ReactNode {
  const trigger = (
    <button type="button" className={isLarge ? 'button' : 'button small quiet'} aria-label={label ?? `${verb} ${what}`}>
      {label ?? verb}
    </button>
  );
  return (
    <Dialog title={`${verb} ${what}?`} description={consequence} trigger={trigger}>
      {(close) => (
        <Form
          submit={verb}
          isDangerous
          onSubmit={act}
          onDone={close}
          buttons={
            <button type="button" className="button" onClick={close}>
              Cancel
            </button>
          }
        />
      )}
    </Dialog>
  );
}
