import type { Settings } from '@crowsnest/settings';

/** The settings that this service reads. */
export type MomentumConfig = Settings['momentum'] & Pick<Settings, 'github'>;

export const MOMENTUM_CONFIG = Symbol('MOMENTUM_CONFIG');

export function selectMomentumConfig({ momentum, github }: Settings): MomentumConfig {
  return { ...momentum, github };
}
