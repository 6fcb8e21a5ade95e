import type { Signal, StarMetric } from '@crowsnest/contracts';
import { Flame, Rocket, TrendingDown, Zap, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';

const SIGNAL_STYLES: Readonly<Record<Signal, { label: string; icon: LucideIcon; flag: keyof StarMetric }>> = {
  spike: { label: 'Spike', icon: Zap, flag: 'isSpike' },
  breakout: { label: 'Breakout', icon: Flame, flag: 'isBreakout' },
  coldStart: { label: 'Fast start', icon: Rocket, flag: 'isColdStart' },
  decline: { label: 'Decline', icon: TrendingDown, flag: 'isDecline' },
};

export function getSignalLabels(metric: StarMetric): string[] {
  return Object.values(SIGNAL_STYLES)
    .filter(({ flag }) => metric[flag])
    .map(({ label }) => label);
}

export function SignalTag({ signal }: { signal: Signal }): ReactNode {
  const { label, icon: Icon } = SIGNAL_STYLES[signal];
  return (
    <span className={signal === 'decline' ? 'tag' : 'tag warn'}>
      <Icon size={12} />
      {label}
    </span>
  );
}
