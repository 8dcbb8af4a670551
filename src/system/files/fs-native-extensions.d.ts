declare module "fs-native-extensions" {
  export function tryLock(file: number, offset: number, length: number): boolean;
  export function waitForLockSync(file: number, offset: number, length: number, options: { shared: boolean }): void;
  export function listAttrsSync(file: number): string[];
  export function getAttrSync(file: number, name: string): Buffer | null;
  export function setAttrSync(file: number, name: string, value: Buffer): void;
  export function removeAttrSync(file: number, name: string): void;
}
