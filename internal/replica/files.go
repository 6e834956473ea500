package replica

import (
	"io"
	"net/http"
	"strings"
	"time"
)

const (
	pictureHost   = "assets.grok.com"
	maxUploadSize = 128 << 20
)

// receiveUpload keeps a file, and answers with the id by which a prompt names it.
func (s *Server) receiveUpload(w http.ResponseWriter, r *http.Request, conditions Conditions) {
	file := File{ID: uuid(), Name: r.URL.Query().Get("name"), MediaType: r.Header.Get("Content-Type")}
	var err error
	if file.Data, err = io.ReadAll(http.MaxBytesReader(w, r.Body, maxUploadSize)); err != nil {
		http.Error(w, "File too large", http.StatusRequestEntityTooLarge)
		return
	}
	select {
	case <-time.After(conditions.UploadFor):
	case <-r.Context().Done():
		return
	}
	if file.Name == conditions.BrokenFile {
		http.Error(w, "Upload failed", http.StatusInternalServerError)
		return
	}
	if strings.HasPrefix(file.MediaType, "text/") {
		file.Text = string(file.Data)
	}
	s.mu.Lock()
	s.uploads[file.ID] = file
	s.mu.Unlock()
	_, _ = io.WriteString(w, file.ID)
}

// claimUploads puts each uploaded file in the place of its id.
func (s *Server) claimUploads(files []File) {
	for i, file := range files {
		if uploaded, ok := s.uploads[file.ID]; ok {
			files[i] = uploaded
			delete(s.uploads, file.ID)
		}
	}
}

// servePicture lets no cache keep the picture, so that every request for it is counted.
func (s *Server) servePicture(w http.ResponseWriter, t *turn) {
	s.mu.Lock()
	t.PictureRequests++
	s.mu.Unlock()
	w.Header().Set("Content-Type", http.DetectContentType(t.reply.Picture))
	w.Header().Set("Cache-Control", "no-store")
	_, _ = w.Write(t.reply.Picture)
}
