import { Activity, BookMarked, HeartPulse, LogOut, Radar, Settings, Siren } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { call } from '../api/client';
import { useLiveTickets } from '../api/live';
import { useAction, useGet } from '../api/queries';
import { useSession } from '../api/session';
import { undoLast } from '../api/toast-store';
import logo from '../logo.svg';
import { useKeys } from '../ui/keys';
import { Menu, MenuItem, MenuNote } from '../ui/menu';
import { Notice } from '../ui/state';
import { Avatar, formatNumber } from '../ui/text';
import { applyTheme, storedTheme, THEMES, type Theme } from './theme';

const SECTIONS = [
  { to: '/', label: 'Tickets', icon: Siren, covers: /^\/($|tickets|causes|start)/ },
  { to: '/health', label: 'Health', icon: HeartPulse, covers: /^\/health/ },
  { to: '/radars', label: 'Radars', icon: Radar, covers: /^\/(radars|momentum)/ },
  { to: '/activity', label: 'Activity', icon: Activity, covers: /^\/activity/ },
  { to: '/repos', label: 'Repositories', icon: BookMarked, covers: /^\/(repos|users)/ },
  { to: '/settings', label: 'Settings', icon: Settings, covers: /^\/settings/ },
];

export function Shell({ children }: { children: ReactNode }): ReactNode {
  const [path] = useLocation();
  const { isDemo } = useSession();
  const connection = useLiveTickets();
  const red = useGet('/api/v1/coverage', { refetchIntervalMs: 30_000 }).data?.red ?? 0;
  useKeys({ z: undoLast });
  useEffect(() => void window.scrollTo(0, 0), [path]);
  return (
    <div className="shell">
      <a className="skip" href="#content">
        Skip to the content
      </a>
      <header className="sidebar">
        <Link href="/" className="brand">
          <img src={logo} alt="" width={24} height={24} />
          Crowsnest
        </Link>
        {isDemo && <p className="demo-note">Demo: made-up data</p>}
        <nav aria-label="Sections">
          {SECTIONS.map(({ to, label, icon: Icon, covers }) => (
            <Link key={to} href={to} aria-current={covers.test(path) ? 'page' : undefined}>
              <Icon />
              <span>{label}</span>
              {to === '/' && red > 0 && (
                <span className="red-count">
                  {formatNumber(red)}
                  <span className="unseen"> red</span>
                </span>
              )}
            </Link>
          ))}
        </nav>
        <UserMenu />
      </header>
      <main id="content" tabIndex={-1} data-connection={connection}>
        {connection === 'lost' && (
          <div className="page banner">
            <Notice>The connection is lost, so this may be out of date. Trying again.</Notice>
          </div>
        )}
        {children}
      </main>
    </div>
  );
}

function UserMenu(): ReactNode {
  const { me, version } = useSession();
  const [theme, setTheme] = useState(storedTheme);
  // A full page load discards everything that was cached for this user.
  const signOut = useAction(() =>
    call('POST /auth/sign-out')
      .then(() => location.assign('/sign-in'))
      .then(() => new Promise(() => undefined)),
  );
  const choose = (chosen: Theme): void => {
    applyTheme(chosen);
    setTheme(chosen);
  };
  return (
    <Menu
      trigger={
        <button type="button" className="button quiet user" aria-label={`Account: ${me.login}`}>
          <Avatar login={me.login} />
          <span>{me.login}</span>
        </button>
      }
    >
      <MenuNote>Theme</MenuNote>
      {(Object.keys(THEMES) as Theme[]).map((name) => (
        <MenuItem key={name} isChecked={name === theme} onSelect={() => choose(name)}>
          {THEMES[name]}
        </MenuItem>
      ))}
      <MenuNote>Crowsnest {version}</MenuNote>
      <MenuItem onSelect={() => window.open('/docs')}>API reference</MenuItem>
      <MenuItem onSelect={signOut.mutate}>
        <LogOut />
        Sign out
      </MenuItem>
    </Menu>
  );
}
