export const MARK = "!";
