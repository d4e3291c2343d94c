extends SceneTree
## Loads every script of the project, so that Godot reports the mistakes in each.


func _initialize() -> void:
	print("compiled %d scripts" % _compile_folder("res://"))
	quit()


# Returns the number of scripts.
func _compile_folder(folder: String) -> int:
	var count: int = 0
	for file: String in DirAccess.get_files_at(folder):
		if file.ends_with(".gd"):
			load(folder.path_join(file))
			count += 1
	for child: String in DirAccess.get_directories_at(folder):
		count += _compile_folder(folder.path_join(child))
	return count
