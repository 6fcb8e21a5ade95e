import type { Page } from '@crowsnest/contracts';
import {
  keepPreviousData,
  MutationCache,
  QueryCache,
  QueryClient,
  useInfiniteQuery,
  useMutation,
  useQuery,
  type UseMutationResult,
  type UseQueryResult,
} from '@tanstack/react-query';
import { useEffect } from 'react';
import { ApiError, call, isServiceMissing, type Call, type Endpoint, type ResponseBody } from './client';
import { showToast } from './toast-store';

type PathOf<E> = E extends `GET ${infer Path}` ? Path : never;
type GetPath = PathOf<Endpoint>;
type ItemOf<P extends GetPath> = ResponseBody<`GET ${P}`> extends Page<infer Item> ? Item : never;

export interface ReadOptions extends Pick<Call, 'params' | 'query'> {
  readonly refetchIntervalMs?: number;
  readonly isEnabled?: boolean;
}

/** A list that is read page by page. `data` is all that has been read. */
export interface Listing<Item> {
  readonly data: Item[] | undefined;
  /** The number of all items, if the list gives it. */
  readonly total?: number;
  readonly error: Error | null;
  readonly refetch: () => unknown;
  readonly hasMore: boolean;
  readonly isLoadingMore: boolean;
  readonly loadMore: () => void;
}

const RETRY_INTERVAL_MS = 5_000;

function isPermanentError(error: Error | null): boolean {
  return isServiceMissing(error) || (error instanceof ApiError && error.status >= 400 && error.status < 500);
}

/** An expired session leads back to the sign-in page. */
function handleUnauthorized(error: Error): void {
  if (error instanceof ApiError && error.status === 401) void refreshSession();
}

export const queryClient = new QueryClient({
  queryCache: new QueryCache({ onError: handleUnauthorized }),
  mutationCache: new MutationCache({ onError: handleUnauthorized }),
  defaultOptions: {
    // The server may be on this machine, which works even when the browser reports that it is offline.
    queries: {
      networkMode: 'always',
      retry: (failures, error) => failures < 1 && !isPermanentError(error),
      retryDelay: 500,
    },
    mutations: { networkMode: 'always' },
  },
});

export function refreshSession(): Promise<void> {
  return queryClient.invalidateQueries({ queryKey: ['/auth/session'] });
}

/** A panel whose service is down keeps retrying, and so recovers by itself. */
export function refetchEvery(
  refetchIntervalMs: number | undefined,
): (query: { state: { error: Error | null } }) => number | false {
  return ({ state: { error } }) =>
    error && !isPermanentError(error) ? RETRY_INTERVAL_MS : (refetchIntervalMs ?? false);
}

export function useGet<P extends GetPath>(
  path: P,
  { params, query, refetchIntervalMs, isEnabled }: ReadOptions = {},
): UseQueryResult<ResponseBody<`GET ${P}`>> {
  return useQuery({
    queryKey: [path, params, query],
    queryFn: ({ signal }) =>
      call(`GET ${path}` as Endpoint, { params, query, signal }) as Promise<ResponseBody<`GET ${P}`>>,
    refetchInterval: refetchEvery(refetchIntervalMs),
    enabled: isEnabled,
  });
}

export interface ListOptions {
  /** Pages are fetched until there are this many items, because a filtered page can be short. */
  readonly atLeast?: number;
  /** Keeps the previous data on screen while the results for another filter load. */
  readonly keepsLast?: boolean;
}

export function useList<P extends GetPath>(path: P, options: ReadOptions & ListOptions = {}): Listing<ItemOf<P>> {
  const { params, query } = options;
  const read = (cursor: string | undefined, signal: AbortSignal): Promise<Page<ItemOf<P>>> =>
    call(`GET ${path}` as Endpoint, { params, query: { ...query, cursor }, signal }) as Promise<Page<ItemOf<P>>>;
  return usePages([path, params, query, 'list'], read, options);
}

export function useAll<P extends GetPath>(path: P, options: ReadOptions = {}): Listing<ItemOf<P>> {
  return useList(path, { ...options, query: { limit: 100, ...options.query }, atLeast: Infinity });
}

export function usePages<Item>(
  queryKey: readonly unknown[],
  read: (cursor: string | undefined, signal: AbortSignal) => Promise<Page<Item>>,
  { refetchIntervalMs, isEnabled, atLeast = 1, keepsLast }: ReadOptions & ListOptions,
): Listing<Item> {
  const { data, error, refetch, hasNextPage, isFetching, isFetchingNextPage, fetchNextPage } = useInfiniteQuery({
    queryKey,
    queryFn: ({ pageParam, signal }) => read(pageParam, signal),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ nextCursor }) => nextCursor,
    placeholderData: keepsLast ? keepPreviousData : undefined,
    refetchInterval: refetchEvery(refetchIntervalMs),
    enabled: isEnabled,
  });
  const items = data?.pages.flatMap((page) => page.items);
  const isShort = hasNextPage && !error && (items?.length ?? 0) < atLeast;
  useEffect(() => {
    if (isShort && !isFetching) void fetchNextPage();
  }, [isShort, isFetching, fetchNextPage, data]);
  return {
    data: isShort && items?.length === 0 ? undefined : items,
    total: (data?.pages[0] as { total?: number | null } | undefined)?.total ?? undefined,
    error,
    refetch,
    hasMore: hasNextPage && !isShort,
    isLoadingMore: isFetchingNextPage,
    loadMore: () => void fetchNextPage(),
  };
}

/**
 * Refetches everything on screen. It waits only briefly, so that a service that is down does not delay another
 * service's form.
 */
export function refreshAll(): Promise<unknown> {
  return Promise.race([queryClient.invalidateQueries(), new Promise((resolve) => setTimeout(resolve, 400))]);
}

/** A mutation that has no form. An error is shown as a toast. */
export function useAction<Input = void, Result = unknown>(
  act: (input: Input) => Promise<Result>,
): UseMutationResult<Result, Error, Input> {
  return useMutation({
    mutationFn: act,
    onError: ({ message }) => showToast({ text: message, isError: true }),
    onSettled: refreshAll,
  });
}
