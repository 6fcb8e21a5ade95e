import type { SessionInfo } from '@crowsnest/contracts';
import { useQuery } from '@tanstack/react-query';
import { useEffect, useState, type ReactNode } from 'react';
import { Redirect, useLocation } from 'wouter';
import { call } from '../api/client';
import { queryClient, refreshSession } from '../api/queries';
import logo from '../logo.svg';
import { Field, Form } from '../ui/form';
import { useTitle } from '../ui/page';
import { Loading } from '../ui/query-states';

function codeInAddress(): string {
  return location.pathname === '/sign-in' ? location.hash.slice(1) : '';
}

export function SignInPage({ visit: { me, hasGithubSignIn, isDemo } }: { visit: SessionInfo }): ReactNode {
  useTitle('Sign in');
  const [, navigate] = useLocation();
  const [code, setCode] = useState(codeInAddress);
  useEffect(() => {
    const notice = (): void => setCode(codeInAddress());
    addEventListener('hashchange', notice);
    return () => removeEventListener('hashchange', notice);
  }, []);
  // This is a query rather than an effect, because a link works only once and so must be sent only once.
  const link = useQuery({
    queryKey: ['sign-in link', code],
    queryFn: async () => {
      navigate('/sign-in', { replace: true });
      await call('POST /auth/session', { body: { code } });
      await refreshSession();
      return true;
    },
    enabled: (query) => code !== '' && query.state.status === 'pending',
    retry: false,
  });
  if (code && link.isPending)
    return (
      <main className="centered">
        <Loading />
      </main>
    );
  if (me) return <Redirect to="/" replace />;
  return (
    <main className="centered">
      <div className="sign-in">
        <img src={logo} alt="" width={40} height={40} />
        <h1>Sign in to Crowsnest</h1>
        {isDemo && <p className="muted">This is a demo, and all its data is made up.</p>}
        {link.error && (
          <p className="notice bad" role="alert">
            {link.error.message}
          </p>
        )}
        {hasGithubSignIn && (
          <a className="button" href="/auth/github">
            Sign in with GitHub
          </a>
        )}
        <Form
          submit="Sign in"
          onSubmit={async (values) => {
            await call('POST /auth/session', { body: { token: values.text('token') } });
            queryClient.removeQueries({ predicate: ({ queryKey }) => String(queryKey[0]).startsWith('/api') });
          }}
        >
          <Field name="token" label="Token" type="password" autoComplete="current-password" autoFocus required />
        </Form>
        <p className="muted">
          On the server's machine, <code>crowsnest sign-in</code> prints a link that needs no token.
        </p>
      </div>
    </main>
  );
}
