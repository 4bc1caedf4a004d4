/** Running Python's tests leaves bytecode, and unlike Python's other caches it brings no `.gitignore` of its own. */
export const PYTHON_BYTECODE = /(^|\/)__pycache__\/[^/]+\.pyc$/;

/** The files by which Cargo, the Node installers and venv mark a folder as their own. */
const MARKER =
  /(?<=(^|\/)target)\/(CACHEDIR\.TAG|\.rustc_info\.json)$|(?<=(^|\/)node_modules)\/\.(package-lock\.json|modules\.yaml|yarn-integrity|yarn-state\.yml)$|(?<=(^|\/)\.?venv)\/pyvenv\.cfg$/;

/** The folders that a build or an install has made, going by these files. A new project often has no rule for them yet. */
export function toolFolders(paths: string[]): string[] {
  return [...new Set(paths.filter((path) => MARKER.test(path)).map((path) => path.replace(MARKER, "")))];
}
