@tool
extends RefCounted
## Writes and removes the files of a test.


static func write(path: String, text: String) -> void:
	DirAccess.make_dir_recursive_absolute(path.get_base_dir())
	FileAccess.open(path, FileAccess.WRITE).store_string(text)


static func remove_folder(path: String) -> void:
	var folder: DirAccess = DirAccess.open(path)
	if folder == null:
		return
	folder.include_hidden = true
	for file: String in folder.get_files():
		folder.remove(file)
	for child: String in folder.get_directories():
		remove_folder(path.path_join(child))
	DirAccess.remove_absolute(path)
