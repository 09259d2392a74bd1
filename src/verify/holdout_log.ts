const HOLDOUT_MARK = "===== holdout: never shown to the model =====";

/** One log from what the model may see, and what it may not. */
export const joinLog = (shown: string, holdout: string): string =>
  holdout ? `${shown}${HOLDOUT_MARK}\n${holdout}` : shown;

/** The part of a test log that the model may see. */
export const withoutHoldout = (log: string): string => log.split(HOLDOUT_MARK)[0]!;
