import { attachTo } from "../../session/attached.ts";
import type { Feature } from "../../session/commands/feature.ts";
import type { Project } from "../../session/project.ts";
import { customTool } from "./custom-tool.ts";
import type { ToolDefinition } from "./definition.ts";
import type { ExtensionContext } from "./plugins.ts";
import { loadPlugins } from "./plugins.ts";

/**
 * Loads the plugins and declared tools on the first call. Every call returns a promise that settles when they are
 * loaded.
 */
export const loadPluginsOnce = attachTo((project: Project) => {
  const { pluginFolders, config, startFolder } = project.settings;
  return loadPlugins(pluginFolders, config.context?.system?.tools_file, startFolder, describeHost(project));
});

export function describeHost({ toolbox, processes, settings: { workspace, env }, warn }: Project): ExtensionContext {
  return { toolbox, workspace, processes, env, warn };
}

export function addTool({ toolbox, settings }: Project, definition: ToolDefinition, source: string): void {
  toolbox.add(customTool(definition, settings.workspace), source);
}

export const plugins: Feature = {
  load: ({ project }) => loadPluginsOnce(project),
};
