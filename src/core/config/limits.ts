// Apart from the settings, whose schemas take long to load.
export const MAX_ATTEMPTS = 20;
export const MAX_STEPS = 1000;
export const MAX_SECONDS = 86400;
