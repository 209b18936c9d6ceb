/** How the warning begins that a baseline says little. It is shown before all else. */
export const POOR_BASELINE = 'Over a fifth of the suite is set aside';
