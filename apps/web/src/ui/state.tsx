import { CircleCheck, CircleDashed, CircleMinus, OctagonX, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';

/** Each tone has its own icon, so that colour is never the only difference. */
const ICONS = { bad: OctagonX, good: CircleCheck, warn: TriangleAlert, waiting: CircleDashed, plain: CircleMinus };

export type Tone = keyof typeof ICONS;

export function StateIcon({ tone, label }: { tone: Tone; label?: string }): ReactNode {
  const Icon = ICONS[tone];
  return <Icon className={`tone-${tone}`} {...(label && { role: 'img', 'aria-label': label })} />;
}

export function State({ tone, children }: { tone: Tone; children: ReactNode }): ReactNode {
  return (
    <span className="state">
      <StateIcon tone={tone} />
      {children}
    </span>
  );
}

export function Notice({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="notice warn" role="status">
      <TriangleAlert />
      <span className="grow">{children}</span>
    </div>
  );
}
