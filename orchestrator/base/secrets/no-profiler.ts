// The build puts this in place of secretlint's profiler, which keeps every mark for ever and searches them all each time.
export const secretLintProfiler = { mark(): void {} };
