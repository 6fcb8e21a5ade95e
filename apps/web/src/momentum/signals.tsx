import type { Activity, StarMetric } from '@crowsnest/contracts';
import { Archive, CirclePause, Flame, Rocket, Sparkles, TrendingDown, Zap, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';

type Tagged = Exclude<Activity['type'], 'release'>;

const STYLES: Readonly<
  Record<Tagged, { label: string; icon: LucideIcon; flag?: keyof StarMetric; isRising?: boolean }>
> = {
  spike: { label: 'Spike', icon: Zap, flag: 'isSpike', isRising: true },
  breakout: { label: 'Breakout', icon: Flame, flag: 'isBreakout', isRising: true },
  coldStart: { label: 'Fast start', icon: Rocket, flag: 'isColdStart', isRising: true },
  decline: { label: 'Decline', icon: TrendingDown, flag: 'isDecline' },
  newcomer: { label: 'Newcomer', icon: Sparkles, isRising: true },
  stalled: { label: 'Stalled', icon: CirclePause },
  archived: { label: 'Archived', icon: Archive },
};

export function getSignalLabels(metric: StarMetric): string[] {
  return Object.values(STYLES)
    .filter(({ flag }) => flag && metric[flag])
    .map(({ label }) => label);
}

export function SignalTag({ signal, title }: { signal: Tagged; title?: string }): ReactNode {
  const { label, icon: Icon, isRising } = STYLES[signal];
  return (
    <span className={isRising ? 'tag warn' : 'tag'} title={title}>
      <Icon size={12} />
      {label}
    </span>
  );
}
