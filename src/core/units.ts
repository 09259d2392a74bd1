export const MIB = 2 ** 20;
export const GIB = 2 ** 30;

/** The size of a file or a download, in the decimal units that Ollama uses. */
export function formatBytes(bytes: number): string {
  if (bytes >= 999.5e6) return `${(bytes / 1e9).toFixed(1)} GB`;
  return bytes >= 999.5e3 ? `${Math.round(bytes / 1e6)} MB` : `${Math.round(bytes / 1e3)} kB`;
}

/** An amount of memory, in the binary units that it is sold in. */
export const formatMemory = (bytes: number): string => `${Number((bytes / GIB).toFixed(1))} GiB`;

export function formatDuration(seconds: number): string {
  const whole = Math.ceil(seconds);
  if (whole < 60) return `${whole}s`;
  const minutes = Math.floor(whole / 60);
  return minutes < 60 ? `${minutes}m ${whole % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}
