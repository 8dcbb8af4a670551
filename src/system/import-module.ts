/**
 * Imports a module that is not in the bundle. A cached script cannot use `import()`, so the launcher supplies this
 * function.
 */
export const importModule = <Module>(specifier: string): Promise<Module> => import(specifier);
