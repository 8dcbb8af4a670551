declare module "fs-native-extensions" {
  export function tryLock(file: number, offset: number, length: number): boolean;
}
