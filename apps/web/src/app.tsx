import { lazy, Suspense, type ReactNode } from 'react';
import { Redirect, Route, Switch, useLocation } from 'wouter';
import { useGet } from './api/queries';
import { SessionContext } from './api/session';
import { ErrorBoundary } from './shell/error-boundary';
import { Shell } from './shell/shell';
import { SignInPage } from './sign-in/sign-in-page';
import { TicketsPage } from './tickets/tickets-page';
import { Page } from './ui/page';
import { Empty, Loading, QueryError } from './ui/query-states';
import { Toasts } from './ui/toasts';

const StartPage = lazy(() => import('./start/start-page'));
const TicketPage = lazy(() => import('./tickets/ticket-page'));
const CausesPage = lazy(() => import('./causes/causes-page'));
const CausePage = lazy(() => import('./causes/cause-page'));
const FleetPage = lazy(() => import('./fleet/fleet-page'));
const FleetRepoPage = lazy(() => import('./fleet/fleet-repo-page'));
const HealthPage = lazy(() => import('./health/health-page'));
const RadarsPage = lazy(() => import('./momentum/radars-page'));
const MomentumPage = lazy(() => import('./momentum/momentum-page'));
const ActivityPage = lazy(() => import('./momentum/activity-page'));
const ReposPage = lazy(() => import('./repos/repos-page'));
const AccountPage = lazy(() => import('./repos/account-page'));
const RepoPage = lazy(() => import('./repos/repo-page'));
const SearchPage = lazy(() => import('./search/search-page'));
const SettingsPage = lazy(() => import('./settings/settings-page'));

export function App(): ReactNode {
  const session = useGet('/auth/session', { refetchIntervalMs: 60_000 });
  const [path] = useLocation();
  if (!session.data)
    return <main className="centered">{session.error ? <QueryError query={session} /> : <Loading />}</main>;
  const { me } = session.data;
  // Any other URL is kept, so that it opens after the user has signed in.
  if (!me || path === '/sign-in') return <SignInPage session={session.data} />;
  return (
    <SessionContext value={{ ...session.data, me }}>
      <Shell>
        <ErrorBoundary key={path.split('/')[1]}>
          <Suspense fallback={<Loading />}>
            <Pages />
          </Suspense>
        </ErrorBoundary>
      </Shell>
      <Toasts />
    </SessionContext>
  );
}

function Pages(): ReactNode {
  return (
    <Switch>
      <Route path="/" component={TicketsPage} />
      <Route path="/tickets">
        <Redirect to="/" replace />
      </Route>
      <Route path="/tickets/:id">{({ id }) => <TicketPage key={id} id={id} />}</Route>
      <Route path="/causes">
        <CausesPage />
      </Route>
      <Route path="/causes/:id">{({ id }) => <CausePage key={id} id={id} />}</Route>
      <Route path="/start">
        <StartPage />
      </Route>
      <Route path="/fleet">
        <FleetPage />
      </Route>
      <Route path="/fleet/*">{({ '*': name }) => <FleetRepoPage key={name} name={name} />}</Route>
      <Route path="/health">
        <HealthPage />
      </Route>
      <Route path="/radars/:id?">{({ id }) => <RadarsPage id={id} />}</Route>
      <Route path="/momentum/:id">{({ id }) => <MomentumPage key={id} id={id} />}</Route>
      <Route path="/activity">
        <ActivityPage />
      </Route>
      <Route path="/search">
        <SearchPage />
      </Route>
      <Route path="/repos">
        <ReposPage />
      </Route>
      <Route<{ owner: string; name: string }> path="/repos/:owner/:name/:section?/:item?">
        {(params) => <RepoPage key={`${params.owner}/${params.name}`} {...params} />}
      </Route>
      <Route path="/users/:login">{({ login }) => <AccountPage login={login} />}</Route>
      <Route path="/settings/:section?">{({ section }) => <SettingsPage section={section} />}</Route>
      <Route>
        <Page title="Not found">
          <Empty title="There is no such page" />
        </Page>
      </Route>
    </Switch>
  );
}
