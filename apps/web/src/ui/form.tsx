import { useMutation } from '@tanstack/react-query';
import { createContext, use, useId, useState, type ComponentProps, type ReactNode } from 'react';
import { ApiError } from '../api/client';
import { refreshAll } from '../api/queries';

/** The values of a form, by field name. */
export class Values {
  constructor(readonly data: FormData) {}

  /** Undefined if it is blank. */
  text(name: string): string | undefined {
    const value = this.data.get(name);
    return typeof value === 'string' && value.trim() ? value : undefined;
  }

  /** The checked values of a group of check boxes. */
  all(name: string): string[] {
    return this.data.getAll(name).filter((value) => typeof value === 'string');
  }

  /** Splits the value at line breaks or commas. */
  list(name: string, separator = /[,\n]/): string[] {
    return (this.text(name) ?? '')
      .split(separator)
      .map((item) => item.trim())
      .filter(Boolean);
  }

  isOn(name: string): boolean {
    return this.data.has(name);
  }
}

interface FormProps<Result> {
  readonly submit: string;
  readonly onSubmit: (values: Values) => Promise<Result>;
  readonly onDone?: (result: Result) => void;
  /** Beside the submit button. */
  readonly buttons?: ReactNode;
  readonly isInline?: boolean;
  readonly isDangerous?: boolean;
  readonly children?: ReactNode;
}

interface FormErrors {
  readonly byField: ReadonlyMap<string, string>;
  readonly general?: string;
}

const NONE: FormErrors = { byField: new Map() };
const FormErrorsContext = createContext(NONE);

/** A form that shows the server's errors beside their fields, and keeps its input until it is accepted. */
export function Form<Result>({
  submit,
  onSubmit,
  onDone,
  buttons,
  isInline,
  isDangerous,
  children,
}: FormProps<Result>): ReactNode {
  const [errors, setErrors] = useState(NONE);
  const sending = useMutation({
    mutationFn: (form: HTMLFormElement) => onSubmit(new Values(new FormData(form))),
    onMutate: () => setErrors(NONE),
    onError: (error, form) => {
      const next = toFormErrors(error, form);
      setErrors(next);
      form.querySelector<HTMLElement>(`[name="${[...next.byField.keys()][0]}"]`)?.focus();
    },
    onSuccess: async (result, form) => {
      await refreshAll();
      form.reset();
      onDone?.(result);
    },
  });
  return (
    <form
      className={isInline ? 'form inline' : 'form'}
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        if (!sending.isPending) sending.mutate(event.currentTarget);
      }}
    >
      <FormErrorsContext value={errors}>{children}</FormErrorsContext>
      {errors.general && (
        <p className="field-error general" role="alert">
          {errors.general}
        </p>
      )}
      <div className="actions">
        {buttons}
        <button className={isDangerous ? 'button danger' : 'button primary'} aria-busy={sending.isPending}>
          {submit}
        </button>
      </div>
    </form>
  );
}

function toFormErrors(error: Error, form: HTMLFormElement): FormErrors {
  const fieldErrors = (error instanceof ApiError ? error.fieldErrors : []).map(({ field = '', message }) => {
    const [name = '', index = ''] = field.split('.');
    return [name, /^\d+$/.test(index) ? `entry ${Number(index) + 1} ${message}` : message] as const;
  });
  const placed = fieldErrors.filter(([name]) => name && form.elements.namedItem(name));
  return {
    byField: new Map(placed),
    general: placed.length === 0 || placed.length < fieldErrors.length ? error.message : undefined,
  };
}

interface FieldProps {
  readonly name: string;
  readonly label: string;
  readonly hint?: ReactNode;
}

type ControlProps = Pick<ComponentProps<'input'>, 'id' | 'name' | 'aria-invalid' | 'aria-describedby'>;

export function Control({
  name,
  label,
  hint,
  children,
}: FieldProps & { children: (props: ControlProps) => ReactNode }): ReactNode {
  const id = useId();
  const fieldError = use(FormErrorsContext).byField.get(name);
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({
        id,
        name,
        'aria-invalid': fieldError !== undefined,
        'aria-describedby': (fieldError ?? hint) ? `${id}-note` : undefined,
      })}
      {fieldError ? (
        <p id={`${id}-note`} className="field-error" role="alert">
          {label}: {fieldError}
        </p>
      ) : (
        hint && (
          <p id={`${id}-note`} className="hint">
            {hint}
          </p>
        )
      )}
    </div>
  );
}

export function Field({ name, label, hint, ...input }: FieldProps & ComponentProps<'input'>): ReactNode {
  return <Control {...{ name, label, hint }}>{(props) => <input autoComplete="off" {...props} {...input} />}</Control>;
}

export function TextArea({ name, label, hint, ...area }: FieldProps & ComponentProps<'textarea'>): ReactNode {
  return <Control {...{ name, label, hint }}>{(props) => <textarea rows={2} {...props} {...area} />}</Control>;
}

export type Options = readonly (readonly [value: string, text: string])[];

export function renderOptions(options: Options): ReactNode {
  return options.map(([value, text]) => (
    <option key={value} value={value}>
      {text}
    </option>
  ));
}

export function SelectField({
  name,
  label,
  hint,
  options,
  ...select
}: FieldProps & ComponentProps<'select'> & { options: Options }): ReactNode {
  return (
    <Control {...{ name, label, hint }}>
      {(props) => (
        <select {...props} {...select}>
          {renderOptions(options)}
        </select>
      )}
    </Control>
  );
}

export function Checkbox({ label, ...input }: { label: ReactNode } & ComponentProps<'input'>): ReactNode {
  return (
    <label className="check">
      <input type="checkbox" {...input} />
      <span>{label}</span>
    </label>
  );
}

export function CheckboxGroup({
  name,
  label,
  options,
  chosen,
}: FieldProps & { options: Options; chosen: readonly string[] }): ReactNode {
  const fieldError = use(FormErrorsContext).byField.get(name);
  return (
    <fieldset className="field">
      <legend>{label}</legend>
      {options.map(([value, text]) => (
        <Checkbox key={value} name={name} value={value} label={text} defaultChecked={chosen.includes(value)} />
      ))}
      {fieldError && (
        <p className="field-error" role="alert">
          {label}: {fieldError}
        </p>
      )}
    </fieldset>
  );
}
