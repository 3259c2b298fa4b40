//! Makes one line for `cmd` of the user's several, since `cmd /C` would run only the first.
//!
//! A batch file would not do. It reads `%` and text beyond ASCII differently, and never returns from a line that
//! starts another batch file, as `npm test` does.

/// The line stops at the first of the script's lines that fails. A script of one line is left as it is.
pub fn from_script(script: &str) -> Result<String, String> {
    let script = script.trim().replace("\r\n", "\n");
    if !script.contains('\n') {
        return Ok(script);
    }
    let mut groups = Vec::new();
    for line in script.replace("^\n", "").lines().map(str::trim) {
        if !line.is_empty() && !line.starts_with("::") && !begins_with(line, "rem") {
            groups.push(as_group(line).map_err(|cause| format!("{cause} in the line: {line}"))?);
        }
    }
    Ok(groups.join(" && "))
}

/// Puts a line in parentheses, so that its `&`, `||`, `if` or `for` has no hold on the lines around it.
/// Parentheses that are only text, as in `echo (done)`, are escaped, because they would end the group.
fn as_group(line: &str) -> Result<String, &'static str> {
    let mut group = String::from("(");
    // For each parenthesis that is open, whether it is only text.
    let mut open = Vec::new();
    // Where the command that is being read begins.
    let mut start = 0;
    let mut is_quoted = false;
    let mut is_escaped = false;
    for (index, c) in line.char_indices() {
        let command = line[start..index].trim_start();
        match c {
            _ if is_escaped => is_escaped = false,
            '"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            _ if begins_with(command, "rem") && c == ' ' => return Err("a comment needs a line of its own"),
            '^' => is_escaped = true,
            '&' | '|' => start = index + 1,
            '(' if command.is_empty() || ["if", "else", "for", "do"].iter().any(|word| begins_with(command, word)) => {
                open.push(false);
                start = index + 1;
            }
            '(' => {
                open.push(true);
                group.push('^');
            }
            ')' => match open.pop() {
                Some(false) => start = index + 1,
                _ => group.push('^'),
            },
            _ => {}
        }
        group.push(c);
    }
    if is_quoted || is_escaped || open.contains(&false) {
        return Err("each line must be a whole command, but something is left open");
    }
    Ok(group + ")")
}

fn begins_with(command: &str, keyword: &str) -> bool {
    command.trim_start_matches('@').split_whitespace().next().is_some_and(|word| word.eq_ignore_ascii_case(keyword))
}
