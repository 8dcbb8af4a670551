/** For a module that is not in the bundle. A cached script cannot import, so there the launcher lends this function. */
export const importModule = <Module>(specifier: string): Promise<Module> => import(specifier);
