import { createContext, use, useId, type ComponentProps, type ReactNode } from 'react';

interface FormState {
  readonly errorsByField: ReadonlyMap<string, string>;
  readonly isReadOnly: boolean;
}

export const FormContext = createContext<FormState>({ errorsByField: new Map(), isReadOnly: false });

interface FieldProps {
  readonly name: string;
  readonly label: string;
  readonly hint?: ReactNode;
}

type ControlProps = Pick<ComponentProps<'input'>, 'id' | 'name' | 'readOnly' | 'aria-invalid' | 'aria-describedby'>;

export function Control({
  name,
  label,
  hint,
  children,
}: FieldProps & { children: (props: ControlProps) => ReactNode }): ReactNode {
  const id = useId();
  const { errorsByField, isReadOnly } = use(FormContext);
  const fieldError = errorsByField.get(name);
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({
        id,
        name,
        readOnly: isReadOnly,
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
  return (
    <Control name={name} label={label} hint={hint}>
      {(props) => <input autoComplete="off" {...props} {...input} />}
    </Control>
  );
}

export function TextArea({ name, label, hint, ...area }: FieldProps & ComponentProps<'textarea'>): ReactNode {
  return (
    <Control name={name} label={label} hint={hint}>
      {(props) => <textarea rows={2} {...props} {...area} />}
    </Control>
  );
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
    <Control name={name} label={label} hint={hint}>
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
  const fieldError = use(FormContext).errorsByField.get(name);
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
