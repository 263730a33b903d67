;;; irlens.el --- LLVM IR with live pass previews  -*- lexical-binding: t -*-

;; Version: 0.1.0
;; Package-Requires: ((emacs "30.1"))
;; Keywords: languages, tools

;;; Commentary:

;; Starts irlens under Eglot for .ll files, and shows its live diff in a
;; window that never takes the focus or asks to be saved.

;;; Code:

(require 'diff-mode)
(require 'eglot)

(defgroup irlens nil "LLVM IR with live pass previews." :group 'tools)

(defcustom irlens-program "irlens"
  "The irlens program."
  :type 'string
  :risky t)

(defcustom irlens-settings nil
  "The server's settings, as a plist such as (:opt \"opt-22\")."
  :type 'plist
  :risky t)

(defclass irlens-server (eglot-lsp-server) ()
  :documentation "The irlens language server.")

(cl-defmethod eglot-initialization-options ((_server irlens-server))
  "Give the server `irlens-settings'."
  (or irlens-settings (cl-call-next-method)))

(define-derived-mode irlens-mode prog-mode "LLVM IR"
  "A small mode for LLVM IR, for where `llvm-mode' is not installed."
  (setq-local comment-start ";")
  (modify-syntax-entry ?\; "<")
  (modify-syntax-entry ?\n ">")
  (modify-syntax-entry ?\\ ".")
  (setq font-lock-defaults
        '((("^[-[:alnum:]$._]+:" . font-lock-constant-face)
           ("%[-[:alnum:]$._]+" . font-lock-variable-name-face)
           ("@[-[:alnum:]$._]+" . font-lock-function-name-face)
           ("[!#][[:alnum:]._]+" . font-lock-preprocessor-face)
           ("\\_<\\(?:i[0-9]+\\|ptr\\|void\\|float\\|double\\|label\\)\\_>" . font-lock-type-face)
           ("\\(?:^[ \t]*\\|= \\)\\([a-z_]+\\)" 1 font-lock-keyword-face)))))

(add-to-list 'auto-mode-alist '("\\.ll\\'" . irlens-mode) t)
(add-to-list 'eglot-server-programs
             `(((irlens-mode :language-id "llvm") (llvm-mode :language-id "llvm"))
               . ,(lambda (&rest _) (list 'irlens-server irlens-program "lsp"))))
(add-hook 'irlens-mode-hook #'eglot-ensure)
(add-hook 'llvm-mode-hook #'eglot-ensure)

;;;; The preview

(defvar irlens--previews nil
  "An alist from the URI of each open preview to its buffer.")

(defun irlens--reload (buffer uri)
  "Make BUFFER show the file at URI, keeping its windows where they are."
  (let ((file (eglot-uri-to-path uri))
        (inhibit-read-only t)
        (coding-system-for-read 'utf-8))
    (with-current-buffer buffer
      (if (file-readable-p file)
          (insert-file-contents file nil nil nil t)
        ;; The server removes the file when the source is closed.
        (save-excursion
          (goto-char (point-min))
          (delete-region (point) (line-end-position))
          (insert "# stale: the source was closed")))
      (set-buffer-modified-p nil))))

(defun irlens--create-preview (server uri)
  "Return a new buffer for the preview at URI that tells SERVER when it is killed."
  (with-current-buffer (generate-new-buffer (format "*irlens %s*" (file-name-base (eglot-uri-to-path uri))))
    (diff-mode)
    (buffer-disable-undo)
    (setq buffer-read-only t
          truncate-lines t)
    (font-lock-add-keywords nil '(("^# \\(?:warning\\|error\\|stale\\).*" 0 'warning t)))
    (let ((keys (make-sparse-keymap)))
      (keymap-set keys "q" (lambda () (interactive) (quit-window t)))
      (push (cons 'buffer-read-only keys) minor-mode-overriding-map-alist))
    (add-hook 'kill-buffer-hook
              (lambda ()
                (setq irlens--previews (assoc-delete-all uri irlens--previews))
                (when (jsonrpc-running-p server)
                  (jsonrpc-notify server :textDocument/didClose `(:textDocument (:uri ,uri)))))
              nil t)
    (push (cons uri (current-buffer)) irlens--previews)
    (current-buffer)))

(cl-defmethod eglot-handle-request
  ((server irlens-server) (_method (eql window/showDocument)) &key uri &allow-other-keys)
  "Show the preview at URI, which SERVER keeps up to date, without selecting it."
  (if (not (string-suffix-p ".diff" uri))
      (cl-call-next-method)
    (let ((buffer (or (cdr (assoc uri irlens--previews)) (irlens--create-preview server uri))))
      (irlens--reload buffer uri)
      (display-buffer buffer '(nil (inhibit-same-window . t)))
      '(:success t))))

(cl-defmethod eglot-handle-notification
  ((_server irlens-server) (_method (eql textDocument/publishDiagnostics)) &key uri &allow-other-keys)
  "Reload the preview at URI: the server publishes its diagnostics after each rewrite."
  (if (not (string-suffix-p ".diff" uri))
      (cl-call-next-method)
    (when-let* ((buffer (cdr (assoc uri irlens--previews))))
      (irlens--reload buffer uri))))

;;;; Commands

(defvar irlens--history nil
  "The pipelines asked for so far.")

(defun irlens--server ()
  "Return the server of the current buffer."
  (or (eglot-current-server) (user-error "irlens is not running in this buffer; try M-x eglot")))

(defun irlens--read-pipeline (prompt)
  "Read a pass or any pipeline, with PROMPT."
  (let ((passes (plist-get (jsonrpc-request (irlens--server) :irlens/passes (make-hash-table)) :passes))
        (default (car irlens--history)))
    (completing-read (format-prompt prompt default)
                     (mapcar (lambda (pass) (plist-get pass :name)) passes)
                     nil nil nil 'irlens--history default)))

(defun irlens--run (command pipeline)
  "Run the server's COMMAND with PIPELINE on the function at point."
  (eglot--signal-textDocument/didChange)
  (jsonrpc-async-request
   (irlens--server) :workspace/executeCommand
   `(:command ,command :arguments [(:pipeline ,pipeline ,@(eglot--TextDocumentPositionParams))])
   :timeout nil
   :error-fn (lambda (failure) (message "irlens: %s" (plist-get failure :message)))))

(defun irlens-preview (pipeline)
  "Show a live diff of PIPELINE on the function at point."
  (interactive (list (irlens--read-pipeline "Preview pipeline")))
  (irlens--run "irlens.preview" pipeline))

(defun irlens-apply (pipeline)
  "Apply PIPELINE to the function at point."
  (interactive (list (irlens--read-pipeline "Apply pipeline")))
  (irlens--run "irlens.apply" pipeline))

(provide 'irlens)
;;; irlens.el ends here
