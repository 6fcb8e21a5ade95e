import { toPagePath, type SessionInfo, type SignIn } from '@crowsnest/contracts';
import { useQuery } from '@tanstack/react-query';
import { useEffect, useState, type ReactNode } from 'react';
import { Link, Redirect, useLocation } from 'wouter';
import { call } from '../api/client';
import { queryClient, refreshSession } from '../api/queries';
import logo from '../logo.svg';
import { Field } from '../ui/fields';
import { Form } from '../ui/form';
import { useTitle } from '../ui/page';
import { Loading } from '../ui/query-states';

function codeInAddress(): string {
  return location.pathname === '/sign-in' ? location.hash.slice(1) : '';
}

async function signIn(body: SignIn): Promise<void> {
  await call('POST /auth/session', { body });
  // What was read for the previous user must not be shown to this one.
  queryClient.removeQueries({ predicate: ({ queryKey }) => !/^\/auth|^sign-in/.test(String(queryKey[0])) });
}

export function SignInPage({
  session: { me, hasGithubSignIn, singleSignOnName, isDemo, signInError },
}: {
  session: SessionInfo;
}): ReactNode {
  useTitle('Sign in');
  const [path, navigate] = useLocation();
  // The server gives this error only once.
  const [providerError] = useState(signInError);
  const [isSignedInHere, setSignedInHere] = useState(false);
  const next = toPagePath(
    path === '/sign-in'
      ? new URLSearchParams(location.search).get('next')
      : location.pathname + location.search + location.hash,
  );
  const [code, setCode] = useState(codeInAddress);
  useEffect(() => {
    const readCode = (): void => setCode(codeInAddress());
    addEventListener('hashchange', readCode);
    return () => removeEventListener('hashchange', readCode);
  }, []);
  // This is a query rather than an effect, because a link works only once and so must be sent only once.
  const link = useQuery({
    queryKey: ['sign-in link', code],
    queryFn: async () => {
      navigate('/sign-in', { replace: true });
      await signIn({ code });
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
  const error = link.isSuccess ? undefined : (link.error?.message ?? providerError);
  if (me && (!error || isSignedInHere)) return <Redirect to={next} replace />;
  return (
    <main className="centered">
      <div className="sign-in">
        <img src={logo} alt="" width={40} height={40} />
        <h1>Sign in to Crowsnest</h1>
        {isDemo && <p className="muted">This is a demo, and all its data is made up.</p>}
        {error && (
          <p className="notice bad" role="alert">
            {error}
          </p>
        )}
        {me && (
          <Link className="button primary" href={next} replace>
            <span className="clip">Continue as {me.login}</span>
          </Link>
        )}
        {singleSignOnName && (
          <a className={me ? 'button' : 'button primary'} href={`/auth/oidc?${new URLSearchParams({ next })}`}>
            Sign in with {singleSignOnName}
          </a>
        )}
        {hasGithubSignIn && (
          <a className="button" href={`/auth/github?${new URLSearchParams({ next })}`}>
            Sign in with GitHub
          </a>
        )}
        <Form
          submit="Sign in"
          onSubmit={(values) => signIn({ token: values.text('token') })}
          onDone={() => setSignedInHere(true)}
        >
          <Field
            name="token"
            label="Token"
            type="password"
            autoComplete="current-password"
            autoFocus={!singleSignOnName}
            required
          />
        </Form>
        <p className="muted">
          On the server's machine, <code>crowsnest sign-in</code> prints a link that needs no token.
        </p>
      </div>
    </main>
  );
}
