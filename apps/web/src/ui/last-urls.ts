/** Lets a link back to a list lead to that list as the user left it, with its filters. */
import { useEffect } from 'react';
import { useLocation, useSearch } from 'wouter';

const PREFIX = 'crowsnest-last-url ';

export function useRememberedUrl(listPath: string): void {
  const [path] = useLocation();
  const search = useSearch();
  useEffect(
    () => sessionStorage.setItem(PREFIX + listPath, location.pathname + location.search),
    [listPath, path, search],
  );
}

export function getLastUrl(listPath: string): string {
  return sessionStorage.getItem(PREFIX + listPath) ?? listPath;
}
