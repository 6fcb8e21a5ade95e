export type { ApiRequest, ApiResponse } from './api';
export { handleHttpRequest } from './http';
export { serveOnStdio } from './stdio';
