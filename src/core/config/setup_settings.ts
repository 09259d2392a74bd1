export const SETUP_SETTINGS = {};
