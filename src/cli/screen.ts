export async function screen(..._: unknown[]): Promise<number> {
  return 1;
}
