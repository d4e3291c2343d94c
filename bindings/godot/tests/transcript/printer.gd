extends RefCounted
## Prints values as crates/statblock-transcript describes. The typed parameters check each value's type.

var printed: String = ""
var _is_muted: bool = false


func mute() -> void:
	_is_muted = true


func unmute() -> void:
	_is_muted = false


func line(title: String) -> void:
	if not _is_muted:
		printed += "\n" + title


func print_text(words: String) -> void:
	if not _is_muted:
		printed += " " + words


func print_number(number: Variant) -> void:
	if number == null or (number is float and not is_finite(number)):
		print_text("-")
	else:
		print_text(str(floori(number * 1e6 + 0.5)) if number is float else "no float: %s" % number)


func print_whole(whole: Variant) -> void:
	print_text(str(whole * 1000000) if whole is int else "no int: %s" % whole)


func print_flag(flag: bool) -> void:
	print_whole(int(flag))


func print_enum(value: Variant, names: Array) -> void:
	print_whole(names.find(value) + 1)


func print_id(name: Variant) -> void:
	print_text(name if name else "-")


func print_handle(handle: Variant) -> void:
	print_text(str(handle) if handle else "-")


func print_entity(block: StatBlock) -> void:
	print_handle(block.handle() if block else 0)


func print_json(value: Variant) -> void:
	print_text(_json(value))


func pairs(numbers: Dictionary) -> Array:
	return numbers.keys().map(func(name: String) -> Array: return [name, numbers[name]])


# As the C interface writes it.
func _json(value: Variant) -> String:
	var plain: Variant = _plain(value)
	match typeof(plain):
		TYPE_ARRAY:
			return "[%s]" % ",".join(plain.map(_json))
		TYPE_DICTIONARY:
			return "{%s}" % ",".join(plain.keys().map(_member.bind(plain)))
		TYPE_FLOAT:
			return var_to_str(plain).trim_suffix(".0") if is_finite(plain) else '"Infinity"'
	return JSON.stringify(plain)


# A record's keys are StringNames, and the user's own names are Strings.
func _member(key: Variant, members: Dictionary) -> String:
	return '"%s":%s' % [key.to_camel_case() if key is StringName else key, _json(members[key])]


func _plain(value: Variant) -> Variant:
	if value is StatBlock:
		return str(value.handle())
	if value is StatActivation:
		return {ability = value.ability(), user = value.user(), data = value.to_bytes().hex_encode()}
	if value is Vector3:
		return [value.x, value.y, value.z]
	# Only a handle is this large.
	return str(value) if value is int and value >= 1 << 32 else value
