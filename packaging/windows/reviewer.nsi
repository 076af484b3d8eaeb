; The installer, for one user and without an administrator. installer.py runs makensis on it.

Target ${TARGET}
SetCompressor /SOLID lzma
RequestExecutionLevel user
ManifestDPIAware true
AllowSkipFiles off

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh

!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Reviewer"
!define CLASSES "Software\Classes"
!define FILE_TYPE "Reviewer.Workspace"
!define STATUS_FAILED 2
!define STATUS_IN_USE 3

Name "Reviewer"
OutFile "${OUTPUT}"
BrandingText "Reviewer ${VERSION}"
InstallDir "$LOCALAPPDATA\Programs\Reviewer"
InstallDirRegKey HKCU "${ENTRY}" "InstallLocation"

VIProductVersion "${NUMBERS}"
VIAddVersionKey /LANG=0 "ProductName" "Reviewer"
VIAddVersionKey /LANG=0 "FileDescription" "Reviewer Setup"
VIAddVersionKey /LANG=0 "FileVersion" "${VERSION}"
VIAddVersionKey /LANG=0 "LegalCopyright" "The Reviewer project"

!ifdef ICON
  !define MUI_ICON "${ICON}"
  !define MUI_UNICON "${ICON}"
!endif
!define MUI_DIRECTORYPAGE_TEXT_TOP "Reviewer is installed for you alone, and needs no \
  administrator. It replaces an earlier version, and keeps your workspaces and settings."
!define MUI_FINISHPAGE_RUN "$INSTDIR\Reviewer.exe"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "Reviewer will be removed. Your workspaces, backups, rules \
  and settings stay."
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro Stop STATUS MESSAGE
  SetErrorLevel ${STATUS}
  Abort "${MESSAGE}"
!macroend

; A running program's file cannot be opened for writing. It is never ended from here, since it
; may be in the middle of someone's work.
!macro WaitUntilClosed PROGRAM
  ${DoWhile} ${FileExists} "${PROGRAM}"
    ClearErrors
    FileOpen $0 "${PROGRAM}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${ExitDo}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION \
        "Reviewer is running. Close it, then choose Retry." /SD IDCANCEL IDCANCEL`
      !insertmacro Stop ${STATUS_IN_USE} "Reviewer is still running. Nothing was changed."
    ${EndIf}
  ${Loop}
!macroend

!macro WaitUntilUnused FOLDER
  !insertmacro WaitUntilClosed "${FOLDER}\Reviewer.exe"
  !insertmacro WaitUntilClosed "${FOLDER}\reviewer-cli.exe"
!macroend

Section
  ReadRegStr $1 HKCU "${ENTRY}" "InstallLocation"
  ${If} $1 != ""
    !insertmacro WaitUntilUnused $1
  ${EndIf}
  !insertmacro WaitUntilUnused $INSTDIR

  ; Before the earlier version goes, so that a wrong folder costs nothing.
  ClearErrors
  CreateDirectory $INSTDIR
  GetTempFileName $0 $INSTDIR
  ${If} ${Errors}
    !insertmacro Stop ${STATUS_FAILED} "You cannot write to $INSTDIR. Nothing was changed."
  ${EndIf}
  Delete $0

  ; Only the earlier version's uninstaller knows its files. With _?= it runs to its end here.
  ${If} $1 != ""
  ${AndIf} ${FileExists} "$1\uninstall.exe"
    ClearErrors
    ExecWait '"$1\uninstall.exe" /S _?=$1' $0
    ${If} ${Errors}
    ${OrIf} $0 != 0
      !insertmacro Stop ${STATUS_FAILED} "The earlier version could not be removed from $1."
    ${EndIf}
    Delete "$1\uninstall.exe"
    RMDir $1
  ${EndIf}

  ; The uninstaller comes first, so that an install that is cut short can be removed too.
  SetOutPath $INSTDIR
  WriteUninstaller "$INSTDIR\uninstall.exe"
  WriteRegStr HKCU "${ENTRY}" "DisplayName" "Reviewer"
  WriteRegStr HKCU "${ENTRY}" "DisplayVersion" "${VERSION}"
  WriteRegStr HKCU "${ENTRY}" "DisplayIcon" "$INSTDIR\Reviewer.exe"
  WriteRegStr HKCU "${ENTRY}" "Publisher" "The Reviewer project"
  WriteRegStr HKCU "${ENTRY}" "InstallLocation" $INSTDIR
  WriteRegStr HKCU "${ENTRY}" "UninstallString" '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${ENTRY}" "QuietUninstallString" '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${ENTRY}" "EstimatedSize" ${KIBIBYTES}
  WriteRegDWORD HKCU "${ENTRY}" "NoModify" 1
  WriteRegDWORD HKCU "${ENTRY}" "NoRepair" 1
  File /r "${BUNDLE}\*"

  SetOutPath $PROFILE ; where the program starts, so that no dialog offers its own folder
  CreateShortcut "$SMPROGRAMS\Reviewer.lnk" "$INSTDIR\Reviewer.exe"
  WriteRegStr HKCU "${CLASSES}\.review" "" "${FILE_TYPE}"
  WriteRegStr HKCU "${CLASSES}\${FILE_TYPE}" "" "Reviewer workspace"
  WriteRegStr HKCU "${CLASSES}\${FILE_TYPE}\DefaultIcon" "" "$INSTDIR\Reviewer.exe,0"
  WriteRegStr HKCU "${CLASSES}\${FILE_TYPE}\shell\open\command" "" '"$INSTDIR\Reviewer.exe" "%1"'
  ${RefreshShellIcons}
SectionEnd

Section Uninstall
  !insertmacro WaitUntilUnused $INSTDIR

  ; Each file by name and each folder only if it is empty, since users may save anything here.
  !include /CHARSET=UTF8 "${REMOVALS}"
  Delete "$INSTDIR\uninstall.exe"
  RMDir $INSTDIR

  Delete "$SMPROGRAMS\Reviewer.lnk"
  ReadRegStr $0 HKCU "${CLASSES}\.review" ""
  ${If} $0 == "${FILE_TYPE}"
    DeleteRegValue HKCU "${CLASSES}\.review" ""
    DeleteRegKey /ifempty HKCU "${CLASSES}\.review"
  ${EndIf}
  DeleteRegKey HKCU "${CLASSES}\${FILE_TYPE}"
  DeleteRegKey HKCU "${ENTRY}"
  ${RefreshShellIcons}
SectionEnd
