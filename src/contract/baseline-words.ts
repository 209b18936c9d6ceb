/** The start of the warning that a baseline is weak. That warning is shown before all others. */
export const POOR_BASELINE = 'Over a fifth of the suite is set aside';
