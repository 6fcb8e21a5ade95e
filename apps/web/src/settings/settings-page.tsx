import type { ReactNode } from 'react';
import { useSession } from '../api/session';
import { NavTabs, Page } from '../ui/page';
import { Empty } from '../ui/query-states';
import { Account } from './account';
import { Channels } from './channels';
import { DeadLetters } from './dead-letters';
import { Import } from './import';
import { LogRules } from './log-rules';
import { PolicyRules } from './policy';
import { Users } from './users';
import { Watches } from './watches';
import { Webhooks } from './webhooks';

/** Every section but the first is for admins only. */
const SECTIONS = [
  { name: 'account', label: 'Account', View: Account },
  { name: 'users', label: 'Users', View: Users },
  { name: 'webhooks', label: 'Webhooks', View: Webhooks },
  { name: 'watches', label: 'Watches', View: Watches },
  { name: 'policy', label: 'Policy', View: PolicyRules },
  { name: 'log-rules', label: 'Log rules', View: LogRules },
  { name: 'channels', label: 'Channels', View: Channels },
  { name: 'import', label: 'Import', View: Import },
  { name: 'dead-letters', label: 'Dead letters', View: DeadLetters },
];

export default function SettingsPage({ section = 'account' }: { section?: string }): ReactNode {
  const { isAdmin } = useSession();
  const sections = SECTIONS.slice(0, isAdmin ? undefined : 1);
  const current = sections.find(({ name }) => name === section);
  return (
    <Page title={current ? `${current.label} settings` : 'Settings'} heading="Settings">
      <NavTabs
        label="Settings"
        current={`/settings/${section}`}
        tabs={sections.map(({ name, label }) => [`/settings/${name}`, label])}
      />
      {current ? (
        <current.View />
      ) : (
        <Empty
          title={SECTIONS.some(({ name }) => name === section) ? 'This page is for admins' : 'There is no such page'}
        />
      )}
    </Page>
  );
}
