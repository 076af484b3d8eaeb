<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-reviewer-workspace">
    <comment>Reviewer workspace</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <icon name="reviewer"/>
    <glob pattern="*.review"/>
  </mime-type>
</mime-info>
