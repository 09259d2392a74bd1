export interface Description {
  text: string;
  /** A figure that is soon replaced, such as a count of tokens: worth a status line, but not a line in a log. */
  passing?: boolean;
}
